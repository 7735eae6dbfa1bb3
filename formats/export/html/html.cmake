# The scripts are joined in this order: each may use those before it as soon as it loads.
set(scripts data format dom table chart verdict summary hotspots source strips painter selection timeline
    activity counters calls main)
list(TRANSFORM scripts REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/page/\\0.js")
pp_embed(pp_export pp_page_scripts ${scripts})
pp_embed(pp_export pp_page_styles ${CMAKE_CURRENT_LIST_DIR}/page/theme.css ${CMAKE_CURRENT_LIST_DIR}/page/parts.css)
pp_embed(pp_export pp_page_template ${CMAKE_CURRENT_LIST_DIR}/page/page.html)

target_sources(pp_export PRIVATE
    html/calls.c
    html/html.c
    html/lanes.c
    html/listings.c
    html/packing.c
    html/tables.c
    html/timeline.c
    html/track.c
    html/watched.c)
