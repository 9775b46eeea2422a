# Compiles the sources of each of a target's folders as one unit, but for those that match APART. Most of a file's
# time goes into templates that its neighbours use too.
function(annals_join_folders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" APART "")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ANNALS_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE name)
    cmake_path(RELATIVE_PATH name BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(NOT name MATCHES "${arg_APART}")
      cmake_path(GET name PARENT_PATH folder)
      # Clang's analyser follows included sources only from a file with this word in its name.
      string(MAKE_C_IDENTIFIER "UnifiedSource_${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
