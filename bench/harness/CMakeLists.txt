# One program for each probe. bench/targets.py drives this with the core's toolchain files.
cmake_minimum_required(VERSION 3.20)
project(probes C)
add_subdirectory(../../core_c core_c)
add_subdirectory(../../core_c/examples examples)
set_target_properties(firmware PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
target_link_options(firmware PRIVATE -Wl,-Map=${CMAKE_BINARY_DIR}/firmware.map)

add_library(runner OBJECT runner.c)
target_include_directories(runner PUBLIC . ../../core_c/src)
target_link_libraries(runner PUBLIC ph_program)

file(GENERATE OUTPUT emulator.txt CONTENT "${CMAKE_CROSSCOMPILING_EMULATOR}")
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(mark COUNTER_PLUGIN_MARK=0x70726F6265)
  target_compile_definitions(runner PRIVATE ${mark})
  list(GET CMAKE_CROSSCOMPILING_EMULATOR 0 qemu)
  execute_process(COMMAND ${qemu} --version OUTPUT_VARIABLE version)
  string(REGEX MATCH "version ([0-9]+)" version "${version}")
  foreach(plugin counter_plugin profile_plugin)
    add_custom_command(OUTPUT ${plugin}.so DEPENDS ${plugin}.c
      COMMAND cc -O2 -w -shared -fPIC -D${mark} -DQEMU_MAJOR=${CMAKE_MATCH_1}
              ${CMAKE_CURRENT_SOURCE_DIR}/${plugin}.c -o ${plugin}.so)
    target_sources(runner PRIVATE ${plugin}.so)
  endforeach()
endif()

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

# The peer, built as its README advises.
if(EXISTS "${CMSIS_DSP}")
  set(sources
    BasicMathFunctions/arm_dot_prod_q15.c BasicMathFunctions/arm_shift_q31.c
    CommonTables/CommonTables.c MatrixFunctions/arm_mat_vec_mult_q7.c)
  foreach(name bitreversal bitreversal2 cfft_init_q31 cfft_q31 cfft_radix4_q31 rfft_init_q31 rfft_q31)
    list(APPEND sources TransformFunctions/arm_${name}.c)
  endforeach()
  list(TRANSFORM sources PREPEND ${CMSIS_DSP}/Source/)
  add_library(cmsis STATIC ${sources})
  target_include_directories(cmsis PUBLIC ../peers ${CMSIS_DSP}/Include PRIVATE ${CMSIS_DSP}/PrivateInclude)
  target_compile_definitions(cmsis PUBLIC ARM_MATH_LOOPUNROLL)
  target_compile_options(cmsis PUBLIC -w -flax-vector-conversions
    PRIVATE -O3 -ffast-math -ffunction-sections -fdata-sections)
  add_probes(../peers cmsis)
endif()
