set(PH_CPU_FLAGS -mcpu=cortex-m4)
set(PH_BOARD mps2-an386)
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
