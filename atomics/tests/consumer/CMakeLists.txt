cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CUDA)

set(CMAKE_CUDA_STANDARD 14)
add_subdirectory(../.. atomics)
add_library(consumer OBJECT consumer.cu)
target_link_libraries(consumer PRIVATE atomcheck::atomics)
