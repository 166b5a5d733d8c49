<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-boundary-project">
    <comment>Boundary project</comment>
    <icon name="boundary-gui"/>
    <glob pattern="*.boundary"/>
  </mime-type>
</mime-info>
