# Built by `pip install`, through scikit-build-core.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS arrays.cpp channels.cpp derivatives.cpp module.cpp scene_changes.cpp)
# One unit would be the slowest of the build.
set_target_properties(_core PROPERTIES UNITY_BUILD_BATCH_SIZE 3)
rfsim_configure(_core)
target_link_libraries(_core PRIVATE rfsim_app)
# Keeps our copy of the CUDA runtime apart from those of other packages in the process.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
