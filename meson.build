project('framehouse', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=release', 'b_lto=true'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DFRAMEHOUSE_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes',
    '-Wundef', '-Wvla', '-Wwrite-strings', '-Wno-format-nonliteral',
    '-Wno-missing-field-initializers', '-fno-semantic-interposition'),
  language: 'c')

codec_dependencies = [
  dependency('gio-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
  dependency('libzstd', include_type: 'system'),
  cc.find_library('m'),
]
sqlite = dependency('sqlite3', version: '>= 3.38', include_type: 'system')
dependencies = codec_dependencies + [sqlite]
foreach name : ['json-c', 'libarchive', 'libedit', 'libmicrohttpd', 'libpq', 'libssh', 'libtraceevent']
  dependencies += dependency(name, include_type: 'system')
endforeach
includes = include_directories('include')

# Each folder lists its own sources, and the statements, scripts and pages that it embeds.
sources = {}
embedded_files = []
foreach folder : ['base', 'schema', 'migrations', 'track', 'ingest', 'query', 'present', 'collect', 'cli']
  subdir(folder)
endforeach

entries = []
foreach file : embedded_files
  entries += '<file>@0@</file>'.format(file)
endforeach
# The report's charts come from Debian's packages.
foreach file : get_option('web_libraries')
  entries += '<file alias="web/@0@">@1@</file>'.format(file.split('/')[-1], file)
endforeach
embedded = import('gnome').compile_resources('embedded',
  configure_file(input: 'base/embedded.gresource.xml.in', output: 'embedded.gresource.xml',
    configuration: {'FILES': '\n'.join(entries)}),
  c_name: 'embedded', source_dir: '.')
embedded_library = static_library('embedded', embedded, dependencies: codec_dependencies,
  c_args: '-w', gnu_symbol_visibility: 'hidden')

# What each layer may call.
layers = {
  'base': [],
  'schema': ['base'],
  'track': ['base', 'schema'],
  'ingest': ['base', 'schema', 'track'],
  'query': ['base', 'schema', 'track'],
  'present': ['base', 'schema', 'track', 'query'],
  'collect': ['base', 'schema', 'track', 'ingest', 'query'],
}

# The program takes the static libraries. The shared ones are built to be linked, each against only
# what it may call, so that a call in the wrong direction is an undefined reference.
shared = {}
static = []
foreach name, below : layers
  callable = [embedded_library]
  foreach other : below
    callable += shared[other]
  endforeach
  layer = static_library(name, sources[name], include_directories: includes,
    dependencies: dependencies)
  static += layer
  shared += {name: shared_library(name + '-alone', link_whole: layer, link_with: callable,
    dependencies: dependencies)}
endforeach

internal = declare_dependency(link_with: static + [embedded_library],
  include_directories: includes, dependencies: dependencies)

cli_sources = sources['cli']
link_arguments = []
if get_option('b_sanitize') == 'thread'
  cli_sources += 'tests/thread_order.c'
  foreach name : ['mutex_lock', 'mutex_unlock', 'cond_wait', 'cond_wait_until']
    link_arguments += '-Wl,--wrap=g_' + name
  endforeach
endif
framehouse = executable('framehouse', cli_sources, dependencies: internal,
  link_args: link_arguments, install: true)

extension = shared_module('framehouse',
  'schema/store/sqlite/extension.c', 'schema/store/sqlite/calls_table.c', 'schema/record/call_codec.c',
  'base/embedded.c', 'base/error.c', 'base/text.c',
  name_prefix: '',
  c_args: '-DFRAMEHOUSE_EXTENSION',
  include_directories: includes,
  link_with: embedded_library,
  dependencies: codec_dependencies + [sqlite.partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'framehouse')

manual = find_program('scripts/manual.py')
custom_target(output: 'framehouse.1', command: [manual, 'man', framehouse], capture: true,
  install: true, install_dir: get_option('mandir') / 'man1')
custom_target(input: 'docs/schema.md', output: 'framehouse-schema.7',
  command: [manual, 'schema', '@INPUT@'], capture: true,
  install: true, install_dir: get_option('mandir') / 'man7')
install_data('cli/completion.bash', rename: 'framehouse',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('collect/device/time_draws.py', rename: 'framehouse-renderdoc',
  install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
install_data('README.md', install_dir: get_option('datadir') / 'doc/framehouse')
foreach folder : ['docs', 'configs']
  install_subdir(folder, install_dir: get_option('datadir') / 'doc/framehouse')
endforeach

subdir('tests')
