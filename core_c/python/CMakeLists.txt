cmake_minimum_required(VERSION 3.26)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)

file(GLOB headers CONFIGURE_DEPENDS ../include/*.h ../src/*.h *.h)
add_custom_command(
  OUTPUT binding.c
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/emit_binding.py binding.c
  DEPENDS emit_binding.py ${headers})

set_target_properties(pyhearing PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
Python_add_library(_pyhearing_core MODULE USE_SABI 3.11 WITH_SOABI binding.c stft_floats.c)
target_include_directories(_pyhearing_core PRIVATE . ../src)
target_link_libraries(_pyhearing_core PRIVATE pyhearing)
if(NOT MSVC)
  set_source_files_properties(binding.c PROPERTIES COMPILE_OPTIONS -O1) # Glue code: compile time matters more.
endif()

# A top-level module is still found when a checkout shadows the installed package.
install(TARGETS _pyhearing_core DESTINATION .)
