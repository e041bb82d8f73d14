target_sources(common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/edges.c)
foreach(function g_atomic_rc_box_release_full g_ref_string_release g_intern_string json_delete)
  target_link_options(common INTERFACE -Wl,--wrap=${function})
endforeach()
