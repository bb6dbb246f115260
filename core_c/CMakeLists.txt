cmake_minimum_required(VERSION 3.20)
project(pyhearing LANGUAGES NONE)

option(PH_PYTHON "Also build the Python extension" OFF)
option(PH_CHECKED "Trap on arithmetic overflow" OFF)
option(PH_SANITIZE "Build under the address and undefined-behaviour sanitizers" OFF)
option(PH_WERROR "Treat warnings as errors" OFF)

if(SKBUILD)
  # Python reads its constants from these sources, and `pyhearing export` copies them.
  install(DIRECTORY include src tables DESTINATION pyhearing/core_c)
  install(FILES ../LICENSE DESTINATION pyhearing)
  include(CheckLanguage)
  check_language(C)
  if(NOT CMAKE_C_COMPILER)
    message(WARNING "No C compiler: pyhearing will run on its Numba fallback")
    return()
  endif()
endif()

enable_language(C)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

file(GLOB PH_SOURCES CONFIGURE_DEPENDS src/*.c tables/*.c)
add_library(pyhearing STATIC ${PH_SOURCES})
target_include_directories(pyhearing PUBLIC include)
set_target_properties(pyhearing PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(pyhearing PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wstrict-prototypes
    -ffunction-sections -fdata-sections $<$<BOOL:${PH_WERROR}>:-Werror>)
endif()
if(PH_BOARD AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  # Otherwise loops become calls to memset and memcpy, which newlib does not vectorise.
  target_compile_options(pyhearing PRIVATE -ffreestanding)
endif()
if(PH_CHECKED)
  target_compile_definitions(pyhearing PUBLIC PH_CHECKED)
  target_compile_options(pyhearing PRIVATE
    -fsanitize=signed-integer-overflow,shift -fsanitize-undefined-trap-on-error)
endif()
if(PH_SANITIZE)
  target_compile_options(pyhearing PUBLIC -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(pyhearing PUBLIC -fsanitize=address,undefined)
endif()

add_subdirectory(targets)
if(PH_PYTHON)
  add_subdirectory(python)
elseif(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND (PH_BOARD OR UNIX))
  add_subdirectory(examples)
endif()
