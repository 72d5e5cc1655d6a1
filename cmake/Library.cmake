# Compiler settings shared by every target.
function(rfsim_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # No contraction: a fused multiply-add would break the symmetry of the watertight triangle test.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-ffp-contract=off;-fno-math-errno;-fno-semantic-interposition>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${RFSIM_WERROR}>>:-Werror>")
  if(RFSIM_QUICK_BUILD AND NOT target MATCHES "^rfsim_(sim|geometry)$")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  endif()
  # GCC 12 sees overlapping copies in plain std::string code (its bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
  endif()
endfunction()

# Makes rfsim_<name> from the C++ sources directly in the current folder and in the subfolders listed.
function(rfsim_library name)
  set(patterns *.cpp)
  foreach(subfolder ${ARGN})
    list(APPEND patterns ${subfolder}/*.cpp)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(rfsim_${name} STATIC ${sources})
  rfsim_configure(rfsim_${name})
  # These spend their time on the same heavy headers. The solver's own files stay apart, and so show a missing include.
  if(name MATCHES "^(import|io|app|bench)$")
    set_target_properties(rfsim_${name} PROPERTIES UNITY_BUILD ON)
  endif()
endfunction()
