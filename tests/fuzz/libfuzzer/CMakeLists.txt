# A project of its own, since it needs Clang and only the readers' sources. tests/fuzz/run builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(rfsim_fuzz LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
foreach(package assimp fmt nlohmann_json pugixml TinyGLTF yaml-cpp)
  find_package(${package} REQUIRED)
endforeach()

get_filename_component(root ../../.. ABSOLUTE)
set(patterns base/*.cpp geometry/mesh.cpp geometry/terrain.cpp geometry/import/*.cpp sim/physics/material.cpp
  sim/scene/checks.cpp sim/physics/buildings.cpp io/antenna/*.cpp io/scene/*.cpp
  io/geo/*.cpp io/format/checksum.cpp io/format/output_file.cpp tests/fuzz/targets.cpp)
list(TRANSFORM patterns PREPEND ${root}/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX base/version.cpp)

add_executable(fuzz entry.cpp ${sources})
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
set(checks -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS ${checks})
target_link_options(fuzz PRIVATE ${checks})
target_include_directories(fuzz PRIVATE ${root} ${root}/include)
target_link_libraries(fuzz PRIVATE assimp::assimp fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml
  TinyGLTF::TinyGLTF deflate icuuc icui18n $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> ${CMAKE_DL_LIBS})
