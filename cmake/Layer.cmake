# layer(NAME FOLDER [INTERFACE module] USES libraries... [HIDES libraries...])
#
# A static library of the folder's sources. Its headers are linked into a folder of its own, which
# only its users have on their include path, so an include that points up does not compile.
# A layer of adapters has an INTERFACE, a module beside its folder, and takes in subfolders too.
function(layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "INTERFACE" "USES;HIDES")
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.[ch])
  if(arg_INTERFACE)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.[ch])
    file(GLOB interface CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${arg_INTERFACE}.[ch])
    list(APPEND files ${interface})
  endif()

  set(headers ${files})
  list(FILTER headers INCLUDE REGEX "\\.h$")
  set(visible ${PROJECT_BINARY_DIR}/include/${name})
  file(REMOVE_RECURSE ${visible})
  foreach(header ${headers})
    get_filename_component(parent ${visible}/${header} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${visible}/${header} SYMBOLIC)
  endforeach()

  # A profile knows a static function by its file's base name. Without the path, llvm-cov would keep
  # one of aws/kinds/network.c:create and gcp/kinds/network.c:create, and say nothing.
  if(TRANCHE_COVERAGE)
    foreach(file ${files})
      set_property(SOURCE ${file} APPEND PROPERTY COMPILE_OPTIONS
        -Xclang -main-file-name -Xclang ${file})
    endforeach()
  endif()

  add_library(${name} STATIC ${files})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} PUBLIC ${visible})
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_HIDES})
endfunction()
