#!/bin/sh
# build_with_library.sh SOURCE TARGET OUTPUT [OPTION...]
#
# Links a kernel with ROCm's device libraries, and compiles it twice: to OUTPUT.llc and OUTPUT.gputd.
# GPUTD_DEVICE_LIBRARY names other libraries than Debian's, and GPUTD_CODE_OBJECT_VERSION another
# version than 5.
set -e
source=$1 target=$2 output=$3
shift 3
folder=${GPUTD_DEVICE_LIBRARY:-$(dirname "$(dpkg -L rocm-device-libs | grep /ocml.bc)")}
version=${GPUTD_CODE_OBJECT_VERSION:-5}

isa=${target#gfx} abi=${version}00 wave64=on
case $target in gfx1???) wave64=off ;; esac
# An old library knows neither the newest processors nor version 6, which changes nothing for it.
[ -e "$folder/oclc_isa_version_$isa.bc" ] || isa=$([ $wave64 = on ] && echo 940 || echo 1030)
[ -e "$folder/oclc_abi_version_$abi.bc" ] || abi=500

case $source in
*.hip) set -- "$@" -nogpuinc --cuda-device-only --no-gpu-bundle-output "--offload-arch=$target" ;;
*) set -- "$@" -cl-std=CL2.0 -target amdgcn-amd-amdhsa "-mcpu=$target" ;;
esac
clang="clang -O2 -w -nogpulib -mcode-object-version=$version -c -emit-llvm"
$clang "$@" "$source" -o "$output.unlinked.bc"

# Only now, since LLVM leaves OpenCL's printf alone once a library has defined a stub of that name.
set --
for part in opencl ockl "oclc_wavefrontsize64_$wave64" "oclc_abi_version_$abi" \
  "oclc_isa_version_$isa"; do
  set -- "$@" -Xclang -mlink-builtin-bitcode -Xclang "$folder/$part.bc"
done
$clang -target amdgcn-amd-amdhsa "-mcpu=$target" "$@" "$output.unlinked.bc" -o "$output.bc"
llc "-mcpu=$target" -filetype=obj "$output.bc" -o "$output.llc"
gputd-llc "-mcpu=$target" -filetype=obj "$output.bc" -o "$output.gputd"
