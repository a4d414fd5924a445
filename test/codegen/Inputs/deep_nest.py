import sys

depth = int(sys.argv[1])
print("""target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %data) {
h0:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %data, i32 %id""")
for n in range(1, depth + 1):
    print(f"  br label %h{n}\nh{n}:\n  %i{n} = phi i32 [%id, %h{n - 1}], [%j{n}, %l{n}]")
print(f"""  %old = load i32, ptr addrspace(1) %mine
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %mine
  br label %l{depth}""")
for n in range(depth, 0, -1):
    print(f"l{n}:\n  %j{n} = add i32 %i{n}, 1")
    print(f"  %c{n} = icmp eq i32 %j{n}, {1 if n % 100 == 0 else 99}")
    print(f"  br i1 %c{n}, label %h{n}, label %l{n - 1}")
print("l0:\n  ret void\n}")
