# simulator.js and simulator.wasm, which tools/playground/build.sh puts into the page.
target_link_options(embed_configs PRIVATE -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
# Node would otherwise take it for a module, as package.json says.
set_target_properties(embed_configs PROPERTIES SUFFIX .cjs)
add_executable(simulator playground/wasm.cpp)
target_link_libraries(simulator PRIVATE rehearse_playground embind)
# The page's policy allows no `eval`.
target_link_options(simulator PRIVATE
  -sMODULARIZE -sEXPORT_NAME=createSimulator -sENVIRONMENT=worker -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sINITIAL_MEMORY=64MB)
