// A member's name does not excuse it from being set.
typedef struct {
    int width, padded_width;
    float weights[80];
} Layer;

kernel void describe(global Layer *layers) {
    Layer layer;
    layer.width = get_global_id(0);
    for (int i = 0; i < 80; i++)
        layer.weights[i] = i;
    layers[get_global_id(0)] = layer; // expect: warning[uninitialized] confirmed
}
