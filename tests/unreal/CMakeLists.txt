# The Unreal modules and their cases, built against the stand-in engine into one program.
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

add_executable(unreal-cases EXCLUDE_FROM_ALL ${sources} "${generated}/Reflection.cpp")
target_include_directories(unreal-cases PRIVATE engine "${generated}" ${folders} "${PROJECT_SOURCE_DIR}/samples")
target_compile_definitions(unreal-cases PRIVATE STAND_IN_PLUGIN_FOLDER="${TFUE_PLUGIN}")
target_link_libraries(unreal-cases PRIVATE tfue-core)
# The engine joins files too, and it is several times quicker. A slow test compiles each file alone.
set_target_properties(unreal-cases PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
if(MSVC)
  target_compile_options(unreal-cases PRIVATE /Od /bigobj /wd4100 /wd4245 /wd4365)
else()
  target_compile_options(unreal-cases PRIVATE -O0 -Wno-invalid-offsetof -Wno-unused-parameter -Wno-sign-conversion)
endif()
