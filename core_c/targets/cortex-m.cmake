# What the Cortex-M toolchain files share. Each sets PH_CPU_FLAGS and PH_BOARD, the QEMU board for programs.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PH_FLOAT_ABI)
if(NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER arm-none-eabi-gcc)
endif()

# The core has no floats. This only has to match the firmware that it is linked into.
set(PH_FLOAT_ABI soft CACHE STRING "Calling convention: soft, softfp or hard")
set(PH_CPU_FLAGS "${PH_CPU_FLAGS} -mthumb -mfloat-abi=${PH_FLOAT_ABI}")
set(CMAKE_C_FLAGS_INIT "${PH_CPU_FLAGS}")

if(CMAKE_C_COMPILER MATCHES clang)
  # Clang compiles; newlib's headers, the ABI's short enums and the link come from the GNU toolchain.
  execute_process(COMMAND arm-none-eabi-gcc -print-file-name=libc.a
    OUTPUT_VARIABLE libc OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(SET CMAKE_SYSROOT_COMPILE NORMALIZE "${libc}/../..")
  set(CMAKE_C_COMPILER_TARGET arm-none-eabi)
  string(APPEND CMAKE_C_FLAGS_INIT " -fshort-enums")
  set(CMAKE_C_LINK_EXECUTABLE
    "arm-none-eabi-gcc ${PH_CPU_FLAGS} -z noexecstack <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
endif()

# With -icount, each instruction takes 128 ns of the board's time, so that its timers count instructions.
set(CMAKE_CROSSCOMPILING_EMULATOR
  qemu-system-arm -M ${PH_BOARD} -display none -monitor none -serial none -nic none
  -semihosting-config enable=on,target=native -icount shift=7,align=off,sleep=off -kernel)
