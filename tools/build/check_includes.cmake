cmake_minimum_required(VERSION 3.22)

# Folders include one way: a file may include its own folder and those above it in this list.
# A `*` stands for sibling folders, which may not include each other.
set(folders
  sim
  models models/hardware models/software models/network models/collective models/schedule
  models/workload models/workload/layers models/training/job models/training/cost models/generation
  models/training/memory models/training/lowering models/training/bound models/training
  tools/io/text tools/io/document tools/io/framework tools/io/scenario tools/io tools/io/what_if
  tools/interop/shell tools/interop/traces tools/interop/launch tools/interop/* tools/interop/logs tools/interop
  tools/analysis/predict tools/analysis/measured tools/analysis/advise tools/analysis/diagnose tools/analysis/explain tools/analysis/compare
  tools/analysis/* tools/analysis
  tools/report/drawing tools/report tools/report/html
  tools/api tools/arguments tools/playground tools/cli tools/library tools/python)

# Each rule is the files that it holds for, the headers that they may not include, and why.
set(rules
  "." "\\.\\./" "name a header by its path from the root"
  "^(sim|models)/" "^(cstdio|fstream|iostream|filesystem|fmt/|yaml-cpp/|nlohmann/)"
  "the physics reads no file and writes no sentence"
  "^tools/analysis/" "^tools/io/document/settings"
  "analyses change typed scenarios, not documents"
  "^tools/report/" "/(simulator|prediction)\\.hpp$"
  "a report prints a response, and never simulates")

function(rank_of path result)
  get_filename_component(folder "${path}" DIRECTORY)
  get_filename_component(parent "${folder}" DIRECTORY)
  list(FIND folders "${folder}" rank)
  if(rank EQUAL -1)
    list(FIND folders "${parent}/*" rank)
  endif()
  if(rank EQUAL -1)
    message(FATAL_ERROR "${path}: add `${folder}` to tools/build/check_includes.cmake")
  endif()
  set(${result} ${rank} PARENT_SCOPE)
  set(${result}_folder "${folder}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/sim/*pp" "${ROOT}/models/*pp" "${ROOT}/tools/*pp")
list(FILTER files EXCLUDE REGEX "^tools/build/")
foreach(file IN LISTS files)
  rank_of("${file}" own)
  file(STRINGS "${ROOT}/${file}" headers REGEX "^ *# *include")
  list(TRANSFORM headers REPLACE "^ *# *include *.([^>\"]*).*" "\\1")
  foreach(header IN LISTS headers)
    if(header MATCHES "^(sim|models|tools|tests)/")
      rank_of("${header}" other)
      if(other GREATER_EQUAL own AND NOT other_folder STREQUAL own_folder)
        message(SEND_ERROR "${file} may not include ${header}: folders include one way")
      endif()
    endif()
    set(rest ${rules})
    while(rest)
      list(POP_FRONT rest holds_for barred reason)
      if(file MATCHES "${holds_for}" AND header MATCHES "${barred}")
        message(SEND_ERROR "${file} may not include ${header}: ${reason}")
      endif()
    endwhile()
  endforeach()
endforeach()
