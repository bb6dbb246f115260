set(PH_CPU_FLAGS -mcpu=cortex-m33)
set(PH_BOARD mps2-an505)
include(${CMAKE_CURRENT_LIST_DIR}/cortex-m.cmake)
