- id: kcheck
  name: kcheck
  description: Check GPU compute kernels with the kcheck that is on the PATH.
  entry: kcheck
  language: system
  files: (?i)\.(cl|ocl|opencl|comp|glsl|hlsl|spvasm)$
  require_serial: true
