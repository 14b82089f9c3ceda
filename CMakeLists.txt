# So that a game can use the whole repository with `add_subdirectory` or `FetchContent`.
cmake_minimum_required(VERSION 3.20)
project(populace_root C)
add_subdirectory(capi)
