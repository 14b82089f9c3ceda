cmake_minimum_required(VERSION 3.20)
project(populace_examples C CXX)

# Either builds Populace as a part of this project, or finds one that is installed.
if(POPULACE_SOURCE_DIR)
  add_subdirectory("${POPULACE_SOURCE_DIR}" populace)
else()
  find_package(populace REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(minimal minimal.c)
set_target_properties(minimal PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(minimal PRIVATE populace::shared)

add_executable(engine engine.cpp)
set_target_properties(engine PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(engine PRIVATE populace::populace Threads::Threads)

# Only the SDK has this one here.
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/game/game.c")
  add_executable(game game/game.c)
  target_link_libraries(game PRIVATE populace::populace)
endif()
