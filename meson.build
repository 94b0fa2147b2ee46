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

core_names = ['glib-2.0', 'sqlite3', 'jansson', 'libpcre2-8', 'libxxhash', 'libzstd', 'zlib']
libraries = [dependency('threads'), cc.find_library('m')]
foreach name : core_names
  libraries += dependency(name, include_type: 'system')
endforeach
sources = {}
foreach kind : ['library', 'cli', 'commands', 'apis', 'embedded', 'unit', 'fuzz', 'bench']
  sources += {kind: run_command('tools/list-sources', kind, check: true).stdout().split()}
endforeach

# The optional libraries are opened on first use, so only their headers are needed. Without those, the sources that
# start with the paths given here are left out, and a file named *absent.c says so to the user.
optional = {
  'CURL': [['libcurl'], ['src/providers/http_exchange.c']],
  'MICROHTTPD': [['libmicrohttpd'], ['src/server/core/', 'src/server/api/']],
  'PQ': [['libpq'], ['src/store/postgres/']],
  'SVM': [[], []],
  'BLAS': [['openblas', 'lapacke'], ['src/learn/matrix.c']],
}
wanted = get_option('optional_libraries')
built_with = configuration_data()
library_sources = sources['library']
foreach id, part : optional
  found = id != 'SVM' or cc.has_header('libsvm/svm.h', required: wanted)
  foreach name : part[0]
    headers_only = dependency(name, include_type: 'system', required: wanted)
    libraries += headers_only.partial_dependency(compile_args: true, includes: true)
    found = found and headers_only.found()
  endforeach
  built_with.set10('PT_WITH_' + id, found)
  summary(id.to_lower(), found, bool_yn: true, section: 'Optional libraries (see docs/install.md)')
  foreach start : found ? [] : part[1]
    kept = []
    foreach path : library_sources
      kept += path.startswith(start) ? [] : path
    endforeach
    library_sources = kept
  endforeach
endforeach
configure_file(output: 'library_list.h', configuration: built_with)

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
library = static_library('portent', library_sources, embedded, include_directories: headers, dependencies: libraries)
core = declare_dependency(link_with: library, include_directories: headers, dependencies: libraries)

program = executable('portent', sources['cli'], sources['commands'], dependencies: core, install: true)
executable('unit-tests', sources['unit'], dependencies: core, build_by_default: false)

# The same objects, linked with the core libraries' archives and against the glibc under that root.
sysroot = get_option('self_contained')
if sysroot != ''
  archives = []
  foreach name : core_names
    archives += dependency(name, static: true, include_type: 'system')
  endforeach
  old_glibc = sysroot == '/' ? [] : ['--sysroot=' + sysroot, '-B' + sysroot / 'usr/lib64', '-L' + sysroot / 'usr/lib64']
  executable('portent-self-contained', sysroot == '/' ? [] : 'packaging/glibc_compat.c',
    objects: [program.extract_all_objects(recursive: false), library.extract_all_objects(recursive: false)],
    dependencies: archives,
    link_args: old_glibc + ['-s', '-pthread', '-ldl', '-lrt', '-lutil'],
    build_by_default: false)
endif

subdir('bench')
subdir('packaging')
subdir('tests')
