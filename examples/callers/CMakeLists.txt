# The C caller, built by CMake: cmake -B build && cmake --build build && build/classify
cmake_minimum_required(VERSION 3.18)
project(classify C)

find_program(IR_COMPILE ir-compile REQUIRED)

# Makes the library NAME from NAME.mlir, and from NAME.yaml if there is one.
function(add_kernel name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  file(GLOB options CONFIGURE_DEPENDS ${source}.yaml)
  add_custom_command(
    OUTPUT ${name}.c ${name}.h
    COMMAND ${IR_COMPILE} ${source}.mlir "$<$<BOOL:${options}>:--config=${options}>"
            -o ${name}.c --header ${name}.h
    DEPENDS ${source}.mlir ${options} ${IR_COMPILE}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} ${name}.c)
  target_compile_options(${name} PRIVATE -O2)
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PUBLIC m)
endfunction()

add_kernel(scores)
add_executable(classify classify.c)
target_link_libraries(classify scores)
