find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rfsim ${sources})
rfsim_configure(rfsim)
target_link_libraries(rfsim PRIVATE rfsim_bench CLI11::CLI11)
set_target_properties(rfsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The parser runs once, and is slow to compile with optimisation.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
rfsim_embed(rfsim starter_scene ${PROJECT_SOURCE_DIR}/scenes/starter.yaml)
