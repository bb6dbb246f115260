# Link a program with `ph_program` to run it on the host, or on the toolchain file's emulated board.
add_library(ph_program INTERFACE)
target_link_libraries(ph_program INTERFACE pyhearing)
target_link_options(ph_program INTERFACE $<$<NOT:$<PLATFORM_ID:Darwin,Windows>>:-Wl,--gc-sections>)

if(PH_BOARD)
  add_library(ph_startup OBJECT EXCLUDE_FROM_ALL startup.c)
  target_link_libraries(ph_program INTERFACE ph_startup $<TARGET_OBJECTS:ph_startup>)
  target_link_options(ph_program INTERFACE
    -nostartfiles --specs=rdimon.specs -L${CMAKE_CURRENT_SOURCE_DIR} -T${PH_BOARD}.ld)
endif()
