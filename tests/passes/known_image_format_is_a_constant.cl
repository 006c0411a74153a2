// LOWER: known=0,0
// CHECK-NOT: after prepare-debugging
// CHECK-LABEL: after simplify
// CHECK-NOT: = load
// CHECK: store i32 4304,
// CHECK-LABEL: after list-candidates
kernel void k(read_only image2d_t image, global int *type)
{
    *type = get_image_channel_data_type(image);
}
