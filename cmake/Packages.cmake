# What the program is built with. All that is missing is named in one message.

# Each is NAME=PACKAGE: what CMake looks for, and what Debian and Ubuntu call it.
set(boundsmith_packages
    fmt=libfmt-dev CLI11=libcli11-dev nlohmann_json=nlohmann-json3-dev pugixml=libpugixml-dev OpenSSL=libssl-dev
    rapidcheck=librapidcheck-dev SQLite3=libsqlite3-dev SQLiteCpp=libsqlitecpp-dev tomlplusplus=libtomlplusplus-dev
    valijson=libvalijson-dev)
set(boundsmith_version_of_SQLite3 3.35)

function(boundsmith_refuse_without)
    list(TRANSFORM ARGN REPLACE "=.*" "" OUTPUT_VARIABLE names)
    list(TRANSFORM ARGN REPLACE ".*=" "" OUTPUT_VARIABLE packages)
    list(JOIN names ", " names)
    list(JOIN packages " " packages)
    message(FATAL_ERROR "Boundsmith cannot be built without: ${names}. On Debian or Ubuntu, run\n"
                        "  sudo apt-get install ${packages}\nA wheel that is already built needs none of these.")
endfunction()

# With no compiler, CMake cannot look for libraries, so they are all named.
macro(boundsmith_need_a_compiler)
    include(CheckLanguage)
    check_language(CXX)
    if(NOT CMAKE_CXX_COMPILER)
        unset(CMAKE_CXX_COMPILER CACHE)
        boundsmith_refuse_without("a C++20 compiler=g++" ${boundsmith_packages})
    endif()
endmacro()

macro(boundsmith_find_packages)
    set(boundsmith_missing "")
    foreach(package IN LISTS boundsmith_packages)
        string(REGEX REPLACE "=.*" "" name "${package}")
        # This one stops CMake if what it needs is missing.
        if(NOT name STREQUAL "SQLiteCpp" OR SQLite3_FOUND)
            find_package(${name} ${boundsmith_version_of_${name}} QUIET)
        endif()
        if(NOT ${name}_FOUND)
            list(APPEND boundsmith_missing "${package}")
        endif()
    endforeach()
    find_library(boundsmith_backtrace backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
    if(NOT boundsmith_backtrace)
        list(APPEND boundsmith_missing "GCC's libbacktrace=g++")
    endif()
    if(boundsmith_missing)
        boundsmith_refuse_without(${boundsmith_missing})
    endif()
endmacro()
