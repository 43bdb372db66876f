; The frame around every compiled shader. Each thread runs it once for a batch, and claims a few
; strips, each one group high, from a shared counter until there are none left. `plans.py` lays out
; the records. The stack is aligned so that no spilled register lies across two cache lines.

define i32 @kernel(ptr %job, ptr %worker, ptr noalias %scratch, i32 %patience) nounwind alignstack(64) "min-legal-vector-width"="512" {
setup:
$on_the_stack
  %results.at = getelementptr i64, ptr %job, i32 1
  %results = load ptr, ptr %results.at
  %plane.stride.at = getelementptr i64, ptr %job, i32 2
  %plane.stride = load i64, ptr %plane.stride.at
  %stride.at = getelementptr i64, ptr %job, i32 3
  %stride = load i64, ptr %stride.at
  %width.at = getelementptr i64, ptr %job, i32 4
  %width = load i32, ptr %width.at
  %height.at = getelementptr i64, ptr %job, i32 5
  %height = load i32, ptr %height.at
  %share.at = getelementptr i64, ptr %job, i32 6
  %share = load i32, ptr %share.at
  %busy.at = getelementptr i64, ptr %job, i32 7
  atomicrmw add ptr %busy.at, i32 1 seq_cst
  %width.over = add i32 %width, $group_width_less_one
  %width.padded = and i32 %width.over, -$group_width
  %spare = getelementptr i8, ptr %scratch, i64 $spare_offset
  %shared = getelementptr i8, ptr %scratch, i64 $shared_offset
  %memos = getelementptr i8, ptr %shared, i64 $shared_bytes
$setup
  br label %claim

claim:
  %claimed = atomicrmw add ptr %job, i32 %share seq_cst
  %claimed.end = add i32 %claimed, %share
  br label %take

take:
  %y = phi i32 [%claimed, %claim], [%y.next, %strip.done]
  store volatile i32 %y, ptr %worker
  %rows.left = sub i32 %height, %y
  %more = icmp sgt i32 %rows.left, 0
  br i1 %more, label %strip, label %leave

strip:
  %y.wide = zext i32 %y to i64
  %row.offset = mul i64 %y.wide, %stride
  %row = getelementptr i8, ptr %results, i64 %row.offset
  %rows = call i32 @llvm.smin.i32(i32 %rows.left, i32 $group_height)
$strip
  br label %begin

; `spent` is the work that this strip has taken so far.
begin:
  %x = phi i32 [0, %$strip_end], [%x.next, %next]
  %spent = phi i64 [0, %$strip_end], [$spent_by_the_end, %next]
  call void @llvm.memset.p0.i32(ptr %shared, i8 0, i32 $shared_bytes, i1 false)
  br label %group

$group

; A group that sticks out of the batch is stored aside, and its real lanes are copied in. That
; is not needed if the store has a mask anyway.
store:
  %x.offset = mul i32 %x, $lane_bytes
  %corner = getelementptr i8, ptr %row, i32 %x.offset
  %columns.left = sub i32 %width, %x
  %too.wide = icmp slt i32 %columns.left, $group_width
  %too.high = icmp slt i32 %rows, $group_height
  %sticks.out = or i1 %too.wide, %too.high
  %fits = xor i1 $is_stored_aside, true
  %to = select i1 %fits, ptr %corner, ptr %spare
  %to.stride = select i1 %fits, i64 %stride, i64 $row_bytes
  %to.plane.stride = select i1 %fits, i64 %plane.stride, i64 $group_bytes
$store
  br i1 %fits, label %next, label %edge

edge:
  %columns = call i32 @llvm.smin.i32(i32 %columns.left, i32 $group_width)
  %line.bytes = mul i32 %columns, $lane_bytes
  %lines = zext i32 %rows to i64
  br label %edge.plane

edge.plane:
  %plane = phi i64 [0, %edge], [%plane.next, %edge.plane.done]
  %plane.offset = mul i64 %plane, %plane.stride
  %plane.to = getelementptr i8, ptr %corner, i64 %plane.offset
  %plane.from = getelementptr [$group_bytes x i8], ptr %spare, i64 %plane
  br label %edge.line

edge.line:
  %line = phi i64 [0, %edge.plane], [%line.next, %edge.line]
  %line.offset = mul i64 %line, %stride
  %line.to = getelementptr i8, ptr %plane.to, i64 %line.offset
  %line.from = getelementptr [$row_bytes x i8], ptr %plane.from, i64 %line
  call void @llvm.memcpy.p0.p0.i32(ptr %line.to, ptr %line.from, i32 %line.bytes, i1 false)
  %line.next = add i64 %line, 1
  %line.more = icmp slt i64 %line.next, %lines
  br i1 %line.more, label %edge.line, label %edge.plane.done

edge.plane.done:
  %plane.next = add i64 %plane, 1
  %plane.more = icmp slt i64 %plane.next, $planes
  br i1 %plane.more, label %edge.plane, label %next

next:
  %x.next = add i32 %x, $group_width
  %across = icmp slt i32 %x.next, %width
  br i1 %across, label %begin, label %strip.done

strip.done:
  %y.next = add i32 %y, $group_height
  %is.claimed = icmp slt i32 %y.next, %claimed.end
  br i1 %is.claimed, label %take, label %claim

leave:
  atomicrmw sub ptr %busy.at, i32 1 seq_cst
  br label %linger

; The other threads have at most one claim left to finish. To look a few times whether they have
; is far quicker than to sleep and be woken. The result is how many are still busy.
linger:
  %looks = phi i32 [0, %leave], [%looks.next, %linger]
  %looks.next = add i32 %looks, 1
  %busy = load atomic i32, ptr %busy.at acquire, align 4
  %is.busy = icmp ne i32 %busy, 0
  %is.patient = icmp ult i32 %looks, %patience
  %lingers = and i1 %is.busy, %is.patient
  br i1 %lingers, label %linger, label %gone

gone:
  ret i32 %busy

stopped:
  %has.stopped.at = getelementptr i64, ptr %job, i32 8
  store i32 1, ptr %has.stopped.at
  br label %leave
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare i32 @llvm.smin.i32(i32, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
$declarations

!0 = !{!"branch_weights", i32 1, i32 1000000}
