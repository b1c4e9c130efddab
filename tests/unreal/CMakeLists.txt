# The Unreal modules, built against the stand-in engine: with their cases as one program, and with each benchmark.
find_package(Python REQUIRED COMPONENTS Interpreter)

file(GLOB modules LIST_DIRECTORIES true "${TFUE_PLUGIN}/Source/*" "${PROJECT_SOURCE_DIR}/Source/*")
set(folders "${CMAKE_CURRENT_SOURCE_DIR}/cases")
foreach(module IN LISTS modules)
  if(IS_DIRECTORY "${module}")
    list(APPEND folders "${module}/Public" "${module}/Private")
  endif()
endforeach()
list(TRANSFORM folders APPEND "/*.h" OUTPUT_VARIABLE header_patterns)
list(TRANSFORM folders APPEND "/*.cpp" OUTPUT_VARIABLE source_patterns)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${header_patterns})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_patterns} engine/*.cpp)
file(GLOB tool CONFIGURE_DEPENDS header_tool/*.py)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(generated_headers "")
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  list(APPEND generated_headers "${generated}/${name}.generated.h")
endforeach()
add_custom_command(
  OUTPUT "${generated}/Reflection.cpp" ${generated_headers}
  COMMAND Python::Interpreter -m tests.unreal.header_tool.generate "${generated}" ${headers}
  DEPENDS ${headers} ${tool}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)

add_library(unreal-rules INTERFACE)
target_include_directories(unreal-rules INTERFACE engine "${generated}" ${folders} "${PROJECT_SOURCE_DIR}/samples")
target_compile_definitions(unreal-rules INTERFACE STAND_IN_PLUGIN_FOLDER="${TFUE_PLUGIN}")
target_link_libraries(unreal-rules INTERFACE tfue-core)
if(MSVC)
  target_compile_options(unreal-rules INTERFACE /bigobj /wd4100 /wd4245 /wd4365)
else()
  target_compile_options(unreal-rules INTERFACE -Wno-invalid-offsetof -Wno-unused-parameter -Wno-sign-conversion)
endif()

# Not optimised, which builds several times sooner.
add_executable(unreal-cases EXCLUDE_FROM_ALL ${sources} "${generated}/Reflection.cpp")
target_link_libraries(unreal-cases PRIVATE unreal-rules)
target_compile_options(unreal-cases PRIVATE $<IF:$<BOOL:${MSVC}>,/Od,-O0>)

# Each file of benchmarks/unreal is a program named after it.
list(FILTER sources EXCLUDE REGEX "/cases/[^/]*$")
add_library(unreal-optimised OBJECT EXCLUDE_FROM_ALL ${sources} "${generated}/Reflection.cpp")
target_include_directories(unreal-optimised PUBLIC "${PROJECT_SOURCE_DIR}/benchmarks/native")
target_link_libraries(unreal-optimised PUBLIC unreal-rules)
file(GLOB benchmarks CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/benchmarks/unreal/*.cpp")
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(${name} PRIVATE unreal-optimised)
endforeach()

# The engine joins files too, and it is several times quicker. A slow test compiles each file alone.
set_target_properties(unreal-cases unreal-optimised PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
