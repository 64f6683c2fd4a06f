# tw_part(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the library tw_NAME from this folder.
# Its headers are reached as "NAME/file.h" through a folder that holds only a link to this one, so
# including a part that is not listed as a dependency does not compile.
function(tw_part name)
  cmake_parse_arguments(part "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(headers ${PROJECT_BINARY_DIR}/parts/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  add_library(tw_${name} STATIC ${part_SOURCES})
  target_include_directories(tw_${name} PUBLIC ${headers})
  target_link_libraries(tw_${name} PUBLIC ${part_PUBLIC} PRIVATE ${part_PRIVATE})
endfunction()
