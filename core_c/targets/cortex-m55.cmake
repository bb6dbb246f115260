# GCC 12 makes poor Helium code.
if(NOT CMAKE_C_COMPILER)
  find_program(CMAKE_C_COMPILER NAMES clang-19 clang REQUIRED)
endif()
set(PH_FLOAT_ABI hard CACHE STRING "Calling convention: softfp or hard. Soft turns Helium off.")
set(PH_CPU_FLAGS -mcpu=cortex-m55)
set(PH_BOARD mps3-an547)
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
