const SVG = "http://www.w3.org/2000/svg";
const PAINT = ["fill", "stroke", "stroke-dasharray", "font-family", "font-size", "font-weight"];
const MARGIN = 16;

export function save(name: string, content: BlobPart): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(new Blob([content])),
    download: name,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Other programs know neither the page's style sheet nor colours that depend on the theme. */
function withPaintWritten(picture: SVGSVGElement): SVGSVGElement {
  const copy = picture.cloneNode(true) as SVGSVGElement;
  const copies = [copy, ...copy.querySelectorAll("*")];
  [picture, ...picture.querySelectorAll("*")].forEach((element, index) => {
    const style = getComputedStyle(element);
    for (const name of PAINT) copies[index]?.setAttribute(name, style.getPropertyValue(name).replaceAll("px", ""));
  });
  copy.querySelectorAll("style").forEach((style) => style.remove());
  for (const name of ["style", "class", "aria-hidden"]) copy.removeAttribute(name);
  return copy;
}

/** The title, the pictures and the legend of a figure, as they are on the screen. */
export function svgOf(figure: HTMLElement, title: string): string {
  const { color, backgroundColor } = getComputedStyle(figure);
  const root = document.createElementNS(SVG, "svg");
  const set = (element: Element, attributes: Record<string, string | number>) => {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return element;
  };
  const add = (tag: string, attributes: Record<string, string | number>, text = "") =>
    root.appendChild(set(document.createElementNS(SVG, tag), attributes)).append(text);
  add("rect", { width: "100%", height: "100%", fill: backgroundColor });
  add("text", { x: MARGIN, y: 28, "font-size": 15, "font-weight": 700 }, title);
  let [width, y] = [9 * title.length, 44];
  for (const picture of figure.querySelectorAll<SVGSVGElement>(".chart > svg, .picture > svg")) {
    root.append(set(withPaintWritten(picture), { x: MARGIN, y }));
    width = Math.max(width, picture.width.baseVal.value);
    y += picture.height.baseVal.value + 8;
  }
  let x = 0;
  for (const entry of figure.querySelectorAll(".legend li")) {
    const room = 34 + 7.2 * entry.textContent.length;
    if (x > 0 && x + room > width) [x, y] = [0, y + 20];
    const fill = getComputedStyle(entry.firstElementChild ?? entry).backgroundColor;
    add("rect", { x: MARGIN + x, y, width: 10, height: 10, rx: 3, fill });
    add("text", { x: MARGIN + x + 15, y: y + 10, "font-size": 12 }, entry.textContent);
    x += room;
  }
  const size = { width: Math.ceil(width + 2 * MARGIN), height: Math.ceil(y + 10 + MARGIN) };
  set(root, {
    ...size,
    viewBox: `0 0 ${size.width} ${size.height}`,
    fill: color,
    "font-family": "system-ui, sans-serif",
  });
  return new XMLSerializer().serializeToString(root);
}
