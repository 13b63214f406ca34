# `boundsmith report`. The program carries the page and the rules' text, so it needs no source tree.
boundsmith_component(report FOLDERS src/report USES verifier LINKS nlohmann_json::nlohmann_json)
boundsmith_compile_together(boundsmith_report report/)
target_link_libraries(boundsmith_cli PUBLIC boundsmith_report)

file(GLOB carried CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     rules/*.cpp rules/core/settle.cpp verifier/facts.cpp src/report/shapes.json src/report/page/*)
boundsmith_embed(boundsmith_report src/report/carried_files.h boundsmith::report::carried_files ${carried})
