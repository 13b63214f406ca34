# Our wheel must work beside either of Halide's, so it holds a second, whole installation that is built against 19.
# BOUNDSMITH_HALIDE_19 names that wheel's folder. If it is not given, pip fetches the wheel.

set(older "${PROJECT_BINARY_DIR}/halide-19")
if(NOT BOUNDSMITH_HALIDE_19)
    set(BOUNDSMITH_HALIDE_19 "${PROJECT_BINARY_DIR}/wheel-19/halide")
    if(NOT EXISTS "${BOUNDSMITH_HALIDE_19}")
        execute_process(COMMAND "${Python_EXECUTABLE}" -m pip install --quiet --no-deps --only-binary :all:
                                --target "${PROJECT_BINARY_DIR}/wheel-19" halide==19.0.0 COMMAND_ERROR_IS_FATAL ANY)
    endif()
endif()

# A folder that is already there keeps its compiler and flags, so that nothing is compiled again.
set(like_ours "")
if(NOT EXISTS "${older}/CMakeCache.txt")
    foreach(setting IN ITEMS CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS_RELEASE
                             CMAKE_GENERATOR CMAKE_MAKE_PROGRAM BOUNDSMITH_TESTS)
        list(APPEND like_ours "-D${setting}=${${setting}}")
    endforeach()
endif()
execute_process(
    COMMAND "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${older}" --log-level=WARNING -Wno-dev ${like_ours}
            "-DHalide_ROOT=${BOUNDSMITH_HALIDE_19}" "-DZ3_ROOT=${Z3_ROOT}" -DCMAKE_DISABLE_FIND_PACKAGE_Halide_Python=ON
            -DCMAKE_INSTALL_LIBDIR=lib -DBOUNDSMITH_SITE_PACKAGES=../../../..
    COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(boundsmith_for_19 ALL COMMAND "${CMAKE_COMMAND}" --build "${older}" --target boundsmith
                  USES_TERMINAL VERBATIM)
# Each build takes every core.
add_dependencies(boundsmith_for_19 boundsmith)
install(CODE "execute_process(COMMAND [[${CMAKE_COMMAND}]] --install [[${older}]]
                              --prefix \"\${CMAKE_INSTALL_PREFIX}/halide-19\" COMMAND_ERROR_IS_FATAL ANY)")
