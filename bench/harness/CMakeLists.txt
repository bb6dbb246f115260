# One program for each probe. bench/targets.py drives this with the core's toolchain files.
cmake_minimum_required(VERSION 3.20)
project(probes C)
add_subdirectory(../../core_c core_c)

add_library(runner OBJECT runner.c)
target_include_directories(runner PUBLIC . ../../core_c/src)
target_link_libraries(runner PUBLIC ph_program)

set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
if(emulator MATCHES qemu-aarch64)
  set(mark COUNTER_PLUGIN_MARK=0x70726F6265)
  execute_process(COMMAND qemu-aarch64 --version OUTPUT_VARIABLE version)
  string(REGEX MATCH "version ([0-9]+)" version "${version}")
  add_custom_command(OUTPUT counter.so DEPENDS counter_plugin.c
    COMMAND cc -O2 -w -shared -fPIC -D${mark} -DQEMU_MAJOR=${CMAKE_MATCH_1}
            ${CMAKE_CURRENT_SOURCE_DIR}/counter_plugin.c -o counter.so)
  target_sources(runner PRIVATE counter.so)
  target_compile_definitions(runner PRIVATE ${mark})
  file(WRITE ${CMAKE_BINARY_DIR}/counting.txt "-plugin;${CMAKE_BINARY_DIR}/counter.so")
endif()
file(WRITE ${CMAKE_BINARY_DIR}/emulator.txt "${emulator}")

function(add_probes folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE runner ${ARGN})
    target_link_options(${name} PRIVATE -Wl,-Map=${name}.map)
  endforeach()
endfunction()

add_probes(../probes)
