# For the Windows module, when zig links it. Maturin then asks the linker to export the module's entry
# point under a name with the package's in it, which does not exist. This supplies both names.
.section .drectve
.ascii " /alternatename:PyInit_skerry._native=PyInit__native /export:PyInit__native"
