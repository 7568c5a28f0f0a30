larmor_layer(grid PUBLIC larmor_acc)
