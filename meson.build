project('portent', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release'])

cc = meson.get_compiler('c')
fs = import('fs')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DPT_VERSION="@0@"'.format(meson.project_version()),
  # Fused multiply-add would make results differ between processors.
  '-ffp-contract=off',
  '-fno-math-errno',
  '-ffunction-sections',
  '-fdata-sections',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wformat=2',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
  '-Wpointer-arith',
  '-Wimplicit-fallthrough',
  language: 'c')
add_project_link_arguments('-Wl,--gc-sections', language: 'c')

core_names = ['glib-2.0', 'sqlite3', 'jansson', 'expat', 'libpcre2-8', 'libxxhash', 'libzstd', 'zlib']
libraries = [dependency('threads'), cc.find_library('m')]
foreach name : core_names
  libraries += dependency(name, include_type: 'system')
endforeach
# These are opened on first use, so only their headers are needed.
foreach name : ['libcurl', 'libmicrohttpd', 'libpq', 'openblas', 'lapacke']
  libraries += dependency(name, include_type: 'system').partial_dependency(compile_args: true, includes: true)
endforeach
cc.has_header('libsvm/svm.h', required: true)

sources = {}
foreach kind : ['library', 'cli', 'commands', 'apis', 'embedded', 'unit', 'bench']
  sources += {kind: run_command('tools/list-sources', kind, check: true).stdout().split()}
endforeach

# Each embedded file, command and part of the server's API gets one line in a generated list.
embed = generator(find_program('tools/embed'), output: '@PLAINNAME@.c', arguments: ['@INPUT@', '@EXTRA_ARGS@'], capture: true)
embedded = []
embedded_entries = []
foreach path : sources['embedded']
  embedded += embed.process(path, extra_args: path.underscorify())
  embedded_entries += 'X(@0@, "@1@")'.format(path.underscorify(), path)
endforeach
command_entries = []
foreach path : sources['commands']
  command_entries += 'X(@0@)'.format(fs.stem(path))
endforeach
api_entries = []
foreach path : sources['apis']
  api_entries += 'X(@0@)'.format(fs.stem(path))
endforeach
configure_file(output: 'api_list.h', configuration: {'PT_APIS(X)': ' '.join(api_entries)})
configure_file(output: 'embedded_list.h', configuration: {'PT_EMBEDDED_FILES(X)': ' '.join(embedded_entries)})
configure_file(output: 'command_list.h', configuration: {'PT_COMMANDS(X)': ' '.join(command_entries)})

headers = include_directories('src', '.')
library = static_library('portent', sources['library'], embedded, include_directories: headers, dependencies: libraries)
core = declare_dependency(link_with: library, include_directories: headers, dependencies: libraries)

program = executable('portent', sources['cli'], sources['commands'], dependencies: core, install: true)
executable('unit-tests', sources['unit'], dependencies: core, build_by_default: false)

# The same objects, linked with the core libraries' archives and against an old glibc.
sysroot = get_option('self_contained')
if sysroot != ''
  archives = []
  foreach name : core_names
    archives += dependency(name, static: true, include_type: 'system')
  endforeach
  executable('portent-self-contained', 'packaging/glibc_compat.c',
    objects: [program.extract_all_objects(recursive: false), library.extract_all_objects(recursive: false)],
    dependencies: archives,
    link_args: ['--sysroot=' + sysroot, '-B' + sysroot / 'usr/lib64', '-L' + sysroot / 'usr/lib64', '-s', '-pthread', '-ldl', '-lrt', '-lutil'],
    build_by_default: false)
endif

subdir('bench')
