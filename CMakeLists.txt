cmake_minimum_required(VERSION 3.22)
project(rfsim VERSION 0.2.0 DESCRIPTION "Radio propagation by ray tracing" LANGUAGES C CXX)

option(RFSIM_CUDA "Build the GPU back end if a CUDA toolkit is found" ON)
option(RFSIM_TESTS "Build the tests" ON)
option(RFSIM_WERROR "Treat compiler warnings as errors" OFF)
option(RFSIM_QUICK_BUILD "Optimise only the libraries that trace rays" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Library.cmake)
include(cmake/Cuda.cmake)

foreach(folder base geometry sim cuda io app bench cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/Install.cmake)

if(RFSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
