if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON) # cleanup attributes
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE TRANCHE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes
  -Wmissing-prototypes -Wvla -Wno-missing-field-initializers -fstack-protector-strong)
add_link_options(-pie -Wl,-z,relro,-z,now,--as-needed)

if(TRANCHE_WERROR)
  add_compile_options(-Werror)
endif()

if(TRANCHE_COVERAGE)
  if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "TRANCHE_COVERAGE needs clang. Configure a new folder with CC=clang")
  endif()
  # Relocation lets the counters live in the profile's file, so a killed process counts too.
  add_compile_options(-fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic
    "SHELL:-mllvm -runtime-counter-relocation")
  add_link_options(-fprofile-instr-generate)
endif()

if(TRANCHE_SANITIZE)
  add_compile_options(-fsanitize=${TRANCHE_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -O1)
  # Before version 20, clang reports the end of an empty array, NULL + 0, which C2y defines.
  if(CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 20)
    add_compile_options(-fno-sanitize=pointer-overflow)
  endif()
  if(TRANCHE_SANITIZE STREQUAL thread)
    add_compile_options(-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/threads/ignored.txt)
  endif()
  add_link_options(-fsanitize=${TRANCHE_SANITIZE})
else()
  add_compile_options(
    "$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
endif()

if(TRANCHE_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT TRANCHE_SANITIZE)
    message(FATAL_ERROR "TRANCHE_FUZZ needs CMAKE_C_COMPILER=clang and TRANCHE_SANITIZE")
  endif()
  # Outside a fuzz target the hooks do nothing, so one build serves the other tests too.
  # A report needs only line numbers, and what that saves in compiling pays for the hooks.
  add_compile_options(-fsanitize=fuzzer-no-link -gline-tables-only)
endif()
