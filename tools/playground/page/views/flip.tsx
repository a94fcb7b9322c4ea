// The control with which a learner looks for the flip of a lesson.
import { doublings, exactNumber, Select, Slider } from "../controls/fields";
import type { LessonControl } from "../engine/protocol";

function amountIn(text: string) {
  const [, number, unit] = /^(\d+(?:\.\d+)?)( \S+)?$/.exec(text) ?? [];
  return number ? { number: Number(number), unit: unit ?? "" } : undefined;
}

/** A little past both. Counts double, so that they still divide what they divided. */
function stopsAround(usual: number, far: number, isCount: boolean): number[] {
  const [least, most] = [Math.min(far, usual) / 2, Math.max(far, usual) * 2];
  const between = isCount
    ? doublings(far / 2 ** Math.floor(Math.log2(far / least)), most).filter(Number.isInteger)
    : Array.from({ length: 18 }, (_, power) => [1, 2, 5].map((step) => Number(`${step}e${power - 6}`))).flat();
  const isApart = (stop: number) => [usual, far].every((end) => Math.abs(stop / end - 1) > 0.2);
  return [usual, far, ...between.filter((stop) => stop >= least && stop <= most && isApart(stop))].sort(
    (a, b) => a - b,
  );
}

interface FlipProps {
  control: LessonControl;
  /** The lesson's own, and the one that the learner has chosen. */
  flip: string;
  setting: string;
  keys: Record<string, string>;
  onChange: (setting: string) => void;
}

/** A slider if the flip is a number, else a choice. `words` is the learner's value. */
export function flipControl({ control, flip, setting, keys, onChange }: FlipProps) {
  const key = flip.slice(0, flip.indexOf("="));
  const far = amountIn(flip.slice(key.length + 1));
  const usual = amountIn(keys[key] ?? "");
  if (control.setups.length > 0 || !far?.number || !usual?.number || usual.unit !== far.unit) {
    const options: [string, string][] =
      control.setups.length > 0
        ? control.setups
        : [
            ["", "As in the lesson"],
            [flip, control.flip],
          ];
    return {
      words: options.find(([its]) => its === setting)?.[1] ?? setting,
      input: <Select label={control.label} value={setting} options={options} onChange={onChange} />,
    };
  }
  const value = amountIn(setting.slice(key.length + 1))?.number ?? usual.number;
  const words = exactNumber(value) + far.unit;
  return {
    words,
    input: (
      <Slider
        label={control.label}
        value={value}
        words={words}
        stops={stopsAround(usual.number, far.number, !far.unit && Number.isInteger(far.number))}
        onChange={(to) => onChange(to === usual.number ? "" : `${key}=${to}${far.unit}`)}
      />
    ),
  };
}
