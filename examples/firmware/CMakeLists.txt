# With -DDILITHIUM_LAB_DIR=<its source>, this builds the library too. Otherwise it finds an
# installed one. To cross-compile, give your toolchain file as usual.
cmake_minimum_required(VERSION 3.18)
project(firmware C)

if(DILITHIUM_LAB_DIR)
  add_subdirectory(${DILITHIUM_LAB_DIR} dilithium_lab)
else()
  find_package(dilithium_lab REQUIRED)
endif()

add_executable(firmware main.c)
target_link_libraries(firmware PRIVATE dilithium_lab::dilithium)
