# Builds the core outside Unreal: the player, and with TFUE_DEV the native tests and benchmarks.
cmake_minimum_required(VERSION 3.25)
project(tfue LANGUAGES CXX)

option(TFUE_DEV "Treat warnings as errors, and add the native tests and benchmarks" OFF)
set(TFUE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TFUE_DEV})

# The rules of an Unreal module: no exceptions, no RTTI, no shadowing, no undefined macro in an #if.
if(MSVC)
  add_compile_options(/W4 /GR- /utf-8 /permissive-)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-fno-exceptions -fno-rtti -Wall -Wextra -Wshadow -Wundef -Wconversion
                      -Wno-missing-field-initializers)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  # These fire falsely inside std::vector and std::string.
  add_compile_options(-Wno-array-bounds -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)
endif()
if(TFUE_SANITIZERS)
  add_compile_options(-fsanitize=${TFUE_SANITIZERS} -fno-sanitize-recover=all -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TFUE_SANITIZERS})
endif()
if(MINGW)
  add_link_options(-static)
endif()

set(TFUE_PLUGIN "${CMAKE_CURRENT_SOURCE_DIR}/Plugins/TensorFlow")
set(TFUE_MODULE "${TFUE_PLUGIN}/Source/TensorFlow")

find_package(Threads REQUIRED)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS "${TFUE_MODULE}/Core/*.cpp")
add_library(tfue-core STATIC ${core_sources})
target_include_directories(tfue-core PUBLIC "${TFUE_MODULE}")
target_link_libraries(tfue-core PUBLIC Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ws2_32>)

file(GLOB_RECURSE player_sources CONFIGURE_DEPENDS player/*.cpp)
add_executable(tfue-player ${player_sources})
target_include_directories(tfue-player PRIVATE player samples/worlds)
target_link_libraries(tfue-player PRIVATE tfue-core)

# Parsing the standard headers is most of the work, so joining files makes a first build several times quicker.
# Not on Windows, whose headers would spread their macros.
if(NOT WIN32)
  set_target_properties(tfue-core tfue-player PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
elseif(MINGW)
  target_precompile_headers(tfue-core PRIVATE <algorithm> <atomic> <chrono> <cmath> <deque> <functional> <map> <memory>
                            <optional> <span> <string> <vector>)
  target_precompile_headers(tfue-player REUSE_FROM tfue-core)
endif()

if(SKBUILD)
  install(TARGETS tfue-player RUNTIME DESTINATION tfue/_bin)
  install(DIRECTORY "${TFUE_PLUGIN}" DESTINATION tfue/_plugin REGEX "/(__pycache__|Binaries|Intermediate)$" EXCLUDE)
endif()

if(TFUE_DEV)
  # Each file is a program named after it, built when a test or a benchmark asks for it.
  file(GLOB dev_sources CONFIGURE_DEPENDS tests/native/*.cpp benchmarks/native/*.cpp)
  foreach(source IN LISTS dev_sources)
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL "${source}")
    target_link_libraries(${name} PRIVATE tfue-core)
  endforeach()
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(tests/unreal)
  endif()
endif()
