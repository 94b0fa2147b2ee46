drivers = []
foreach path : sources['bench']
  drivers += executable(fs.stem(path), meson.project_source_root() / path, dependencies: core, build_by_default: false)
endforeach
if drivers.length() > 0
  alias_target('drivers', drivers)
endif
