# A user's project.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

find_package(streamfuse REQUIRED)
add_executable(user user.cpp)
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(user PRIVATE streamfuse::streamfuse)
