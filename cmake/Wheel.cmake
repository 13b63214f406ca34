# For a build by pip: Halide and Z3 are the wheels of the Python that builds.

function(boundsmith_find_wheel variable package)
    execute_process(
        COMMAND "${Python_EXECUTABLE}" -c
                "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
        OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(${variable} "${folder}" CACHE PATH "The folder of the ${package} wheel")
endfunction()

boundsmith_find_wheel(Halide_ROOT halide)
boundsmith_find_wheel(Z3_ROOT z3)
