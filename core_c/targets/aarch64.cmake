# A phone's application core, with the dot-product instructions.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(PH_CPU cortex-a76 CACHE STRING "The core to build for")
set(CMAKE_C_FLAGS_INIT -mcpu=${PH_CPU})
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu ${PH_CPU})
