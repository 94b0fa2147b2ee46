# Programs that only tests run. Each has the linker put its own functions in place of some others.
fuzz_wraps = []
foreach name : ['pt_http_exchange', 'g_usleep', 'posix_spawnp', 'posix_spawn_file_actions_adddup2', 'pt_segments_load',
                'pt_events_publish', 'pt_keeper_add', 'pt_keeper_places', 'pt_store_confine', 'pt_chore_stop',
                'pt_client_send', 'g_get_monotonic_time']
  fuzz_wraps += '-Wl,--wrap=' + name
endforeach
fuzz_sources = []
foreach path : sources['fuzz']
  fuzz_sources += meson.project_source_root() / path
endforeach
# The settings are read by the command line's code. As an archive it leaves main() out.
commands = static_library('commands', objects: program.extract_all_objects(recursive: false), build_by_default: false)
targets = declare_dependency(sources: fuzz_sources, link_with: commands, link_args: fuzz_wraps, dependencies: core)
executable('mutate', 'fuzz/mutate.c', dependencies: targets, build_by_default: false)
executable('libfuzzer', 'fuzz/libfuzzer.c', dependencies: targets, link_args: '-fsanitize=fuzzer', build_by_default: false)

locks = static_library('locks', 'threads/glib_locks.c', dependencies: libraries, build_by_default: false)
if get_option('b_sanitize') == 'thread'
  lock_wraps = []
  foreach name : ['g_mutex_lock', 'g_mutex_trylock', 'g_mutex_unlock', 'g_mutex_clear', 'g_cond_wait',
                  'g_cond_wait_until', 'g_once_init_leave', 'g_atomic_ref_count_dec', 'main']
    lock_wraps += '-Wl,--wrap=' + name
  endforeach
  executable('portent',
    link_whole: locks,
    objects: [program.extract_all_objects(recursive: false), library.extract_all_objects(recursive: false)],
    dependencies: [dependency('glib-2.0', static: true, include_type: 'system'), libraries],
    link_args: lock_wraps)
endif
