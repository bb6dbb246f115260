add_executable(firmware firmware.c audio_files.c)
target_link_libraries(firmware PRIVATE ph_program)
