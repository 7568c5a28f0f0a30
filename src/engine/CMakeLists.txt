larmor_layer(engine PUBLIC larmor_acc larmor_grid larmor_device larmor_comm larmor_sums
    larmor_particles
    PRIVATE Threads::Threads nlohmann_json::nlohmann_json)
