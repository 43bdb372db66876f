; The frame around every compiled shader. Each thread runs it once for a picture, and takes strips
; one group high from a shared counter until there are none left. `launch.py` lays out the records.

define void @kernel(ptr %job, ptr %worker, ptr noalias %scratch) nounwind "probe-stack"="inline-asm" "min-legal-vector-width"="512" {
setup:
  %spare = alloca [$group_bytes x i8], align 64
  %picture.at = getelementptr i64, ptr %job, i32 1
  %picture = load ptr, ptr %picture.at
  %stride.at = getelementptr i64, ptr %job, i32 2
  %stride = load i64, ptr %stride.at
  %width.at = getelementptr i64, ptr %job, i32 3
  %width = load i32, ptr %width.at
  %height.at = getelementptr i64, ptr %job, i32 4
  %height = load i32, ptr %height.at
  %scale.at = getelementptr i64, ptr %job, i32 5
  %scale = load float, ptr %scale.at
  %worker.y = getelementptr i64, ptr %worker, i32 1
$setup
  br label %claim

claim:
  %y = atomicrmw add ptr %job, i32 $group_height monotonic
  store volatile i32 %y, ptr %worker.y
  %rows.left = sub i32 %height, %y
  %more = icmp sgt i32 %rows.left, 0
  br i1 %more, label %strip, label %done

strip:
  %y.wide = zext i32 %y to i64
  %row.offset = mul i64 %y.wide, %stride
  %row = getelementptr i8, ptr %picture, i64 %row.offset
  %rows = call i32 @llvm.smin.i32(i32 %rows.left, i32 $group_height)
$strip
  br label %group

group:
  %x = phi i32 [0, %strip], [%x.next, %next]
$group

; A group that sticks out of the picture is stored aside, and its real pixels are copied in.
store:
  %x.offset = mul i32 %x, $pixel_bytes
  %corner = getelementptr i8, ptr %row, i32 %x.offset
  %columns.left = sub i32 %width, %x
  %fits.across = icmp sge i32 %columns.left, $group_width
  %fits.down = icmp eq i32 %rows, $group_height
  %fits = and i1 %fits.across, %fits.down
  %to = select i1 %fits, ptr %corner, ptr %spare
  %to.stride = select i1 %fits, i64 %stride, i64 $row_bytes
$store
  br i1 %fits, label %next, label %edge

edge:
  %line = phi i32 [0, %store], [%line.next, %edge]
  %columns = call i32 @llvm.smin.i32(i32 %columns.left, i32 $group_width)
  %line.bytes = mul i32 %columns, $pixel_bytes
  %line.wide = zext i32 %line to i64
  %line.offset = mul i64 %line.wide, %stride
  %line.to = getelementptr i8, ptr %corner, i64 %line.offset
  %line.from = getelementptr [$row_bytes x i8], ptr %spare, i32 %line
  call void @llvm.memcpy.p0.p0.i32(ptr %line.to, ptr %line.from, i32 %line.bytes, i1 false)
  %line.next = add i32 %line, 1
  %line.more = icmp slt i32 %line.next, %rows
  br i1 %line.more, label %edge, label %next

next:
  %x.next = add i32 %x, $group_width
  %across = icmp slt i32 %x.next, %width
  br i1 %across, label %group, label %claim

done:
  ret void
}

declare i32 @llvm.smin.i32(i32, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
$declarations

!0 = !{!"branch_weights", i32 1, i32 1000000}
