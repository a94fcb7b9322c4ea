#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tools/analysis/predict/price_age.hpp"
#include "tools/io/inputs.hpp"

namespace rehearse::testing {

namespace {

constexpr const char* kRentedJob =
    "workload: {model: llama-3-8b, seq_len: 2048, global_batch: 32, steps: 1000, finetune: lora}\n";

Json skypilot_task(const std::string& yaml) {
  const Scratch folder;
  const Outcome exported = run({"export", folder.write("job.yaml", yaml), "--to", "skypilot"});
  REQUIRE_MESSAGE(exported.status == 0, exported.err);
  Json task =
      json_of(parse_document(std::make_shared<const Source>(Source{"task.yaml", exported.out})));
  CHECK(run_in_shell("bash -n " + folder.write("run.sh", task["run"])).status == 0);
  return task;
}

}  // namespace

TEST_CASE("a GPU cloud can be asked for, and an assumed network is said") {
  const Advice advice =
      advise(std::string(kRentedJob) + "limits: {providers: [RunPod], max_devices: 8}");
  CHECK(advice.recommended()->job.cluster->pools.front().machine.provider == "runpod");
  const Result two =
      simulate(std::string(kRentedJob) + "cluster: {machine: coreweave-8x-l40s, nodes: 2}");
  CHECK((*two.price * kHour).count() == near(2 * 18));
  CHECK(contains(Json(two.notes.assumptions()).dump(), "100 Gbit/s"));
}

TEST_CASE("a cluster has its own price and term, and the term counts in the cost") {
  const auto on = [](const std::string& cluster) {
    return simulate(std::string(kRentedJob) + "cluster: {" + cluster + "}",
                    {"workload.global_batch=512", "workload.steps=10"});
  };
  const Result one = on("machine: gpu_8x_h100_sxm5");
  CHECK(one.availability == Availability::on_demand);
  CHECK(one.whole_cost()->count() == near(31.92 * (one.whole_run->time() / kHour)));
  // Lambda's 1-Click Clusters: $6.16 a GPU-hour from 16 GPUs and $5.85 from 64, for two weeks.
  const Result two = on("machine: gpu_8x_h100_sxm5, nodes: 2");
  CHECK(two.availability == Availability::reservation);
  CHECK(two.whole_cost()->count() == near(16 * 6.16 * 14 * 24));
  CHECK((*on("machine: gpu_8x_h100_sxm5, nodes: 8").price * kHour).count() == near(64 * 5.85));
  const Result own = on("machine: {base: gpu_8x_h100_sxm5, price_per_hour: 20}, nodes: 2");
  CHECK(own.whole_cost()->count() == near(40 * (own.whole_run->time() / kHour)));

  CHECK(on("machine: a4-highgpu-8g").availability == Availability::reservation);
  CHECK_FALSE(on("machine: a3-highgpu-1g, pricing: on_demand").price);
  CHECK(on("machine: a3-highgpu-1g, pricing: spot").availability == Availability::spot);
  CHECK_FALSE(on("machine: runpod-8x-h200, nodes: 2").price);
  CHECK(on("machine: runpod-8x-l40s, nodes: 2").availability == Availability::contract);
  // A Capacity Block: $5.97 a GPU-hour, for a day.
  CHECK(on("machine: p5.48xlarge, pricing: reserved").whole_cost()->count() == near(8 * 5.97 * 24));
  CHECK_FALSE(on("machine: runpod-1x-l40s, pricing: reserved").price);
}

TEST_CASE("a price is flagged after six months, however its date is written") {
  const auto warning = [](const char* date) {
    const std::string yaml = fmt::format(
        "{}cluster: {{machine: {{accelerator: l4, price_per_hour: 1, price_date: '{}'}}}}",
        kRentedJob, date);
    return price_age_warning(*scenario(yaml).cluster, std::chrono::year(2026) / 12 / 1)
        .value_or("");
  };
  for (const char* old : {"2026-05-31", "2026/5/31", "31.05.2026", "May 31, 2026", "31 may 2026",
                          "2026-05", "03/04/2026"})
    CHECK_MESSAGE(contains(warning(old), "over six months"), old);
  for (const char* fresh : {"2026-06-01", "June 2026", "07/08/2026", "undated"})
    CHECK_MESSAGE(warning(fresh).empty(), fresh);
  for (const char* unclear : {"03/09/2026", "last spring"})
    CHECK_MESSAGE(contains(warning(unclear), "does not tell"), unclear);
  CHECK(contains(
      run_in_shell("SOURCE_DATE_EPOCH=1900000000 rehearse advise configs/examples/qlora.yaml").out,
      "over six months"));
}

TEST_CASE("a price list whose name tells no cloud is for that of its machines") {
  const Scratch folder;
  std::filesystem::create_directory(folder.path("Downloads"));
  const std::string list =
      "InstanceType,AcceleratorName,AcceleratorCount,Price\np5.48xlarge,H100,8,30\n";
  for (const char* name : {"Downloads/vms.csv", "vms (1).csv", "prices.csv"}) {
    const Catalog fresh = catalog_with(std::make_shared<LocalFiles>(), {folder.write(name, list)});
    CHECK((*fresh.machines.find("p5.48xlarge")->price.on_demand * kHour).count() == near(30));
  }
  const std::string mixed = folder.write("mixed.csv", list + "gpu_8x_h100_sxm5,H100,8,20\n");
  CHECK(contains(run({"catalog", "--catalog", mixed}).err, "machines of `aws` and `lambda`"));
}

TEST_CASE("SkyPilot's catalog gives new prices and machines") {
  const Scratch folder;
  REQUIRE(run_in_shell("mkdir -p catalogs/{v7/lambda,v8/{lambda,gcp,runpod,common}}", folder.path())
              .status == 0);
  const std::string header =
      "InstanceType,AcceleratorName,AcceleratorCount,vCPUs,MemoryGiB,Price,Region,GpuInfo,"
      "SpotPrice\n";
  std::ignore = folder.write("catalogs/v7/lambda/vms.csv",
                             header + "gpu_8x_h100_sxm5,H100,8,208,1800,1,old,,\n");
  const std::string lambda =
      folder.write("catalogs/v8/lambda/vms.csv",
                   header +
                       "gpu_8x_h100_sxm5,H100,8.0,208.0,1800.0,25,dear,\"{'Gpus': [{'Name': "
                       "'H100', 'Count': 8}]}\",\n"
                       "gpu_8x_h100_sxm5,H100,8.0,208.0,1800.0,24,cheap,,\ngpu_2x_a100,A100,2.0,60,"
                       "400,2.5,cheap,,\n"
                       "gpu_1x_new,Z9000,1,8,64,1,cheap,,\ncpu_4x,,,4,16,0.1,cheap,,\n");
  std::ignore = folder.write("catalogs/v8/runpod/vms.csv",
                             header + "1x_H100_SECURE,H100,1,16,188,2,US,,1.5\n");
  std::ignore = folder.write(
      "catalogs/v8/gcp/vms.csv",
      header +
          "a2-highgpu-2g,,,24,170,1.5,here,,0.5\n,A100,2,,,6,here,,2\n,A100,2,,,1,elsewhere,,1\n");
  const Catalog fresh = catalog_with(std::make_shared<LocalFiles>(), {folder.path()});
  const auto hourly = [&](const char* name) {
    return (*fresh.machines.find(name)->price.on_demand * kHour).count();
  };
  CHECK(hourly("gpu_8x_h100_sxm5") == near(24));
  CHECK(fresh.machines.find("gpu_8x_h100_sxm5")->price.region == "cheap");
  CHECK(fresh.machines.find("gpu_2x_a100")->accelerator->name == "a100-pcie-40gb");
  CHECK(fresh.machines.find("gpu_1x_new") == nullptr);
  CHECK(hourly("runpod-1x-h100-pcie") == near(2));
  CHECK(fresh.machines.find("runpod-1x-h100-pcie")->host_memory == 188 * kGiB);
  CHECK(hourly("a2-highgpu-2g") == near(1.5 + 6));

  std::ignore = folder.write("catalogs/v8/lambda/vms.csv",
                             header + "gpu_1x_a100,A100,1,30,200,cheap,here,,\n");
  CHECK(contains(run({"catalog", "--catalog", lambda}).err, "vms.csv:2"));
  for (const char* row : {"gpu_8x_h100_sxm5,H100,8\n", "gpu_x,H100,200000,1,1,1,here,,\n"})
    CHECK(contains(run({"catalog", "--catalog", folder.write("bad.csv", header + row)}).err,
                   "bad.csv:2"));

  const Catalog copied =
      catalog_with(std::make_shared<LocalFiles>(),
                   {folder.write("aws.csv", header + "p5.48xlarge,H100,8,192,2048,55,east,,\n"
                                                     "p5.48xlarge,H100,8,192,2048,60,west,,12\n"
                                                     "p5.48xlarge,H100,4,96,1024,20,east,,\n")});
  const std::string mac =
      folder.write("lambda.csv",
                   "InstanceType,AcceleratorName,AcceleratorCount,Price\rgpu_2x_a100,A100,2,2.5\r");
  CHECK(catalog_with(std::make_shared<LocalFiles>(), {mac}).machines.find("gpu_2x_a100") !=
        nullptr);
  const Price& price = copied.machines.find("p5.48xlarge")->price;
  CHECK((*price.on_demand * kHour).count() == near(55));
  CHECK(price.region == "east (spot: west)");
}

TEST_CASE("a SkyPilot task rents the plan's machines around its framework's command") {
  const Json tuning = skypilot_task(
      std::string(kRentedJob) + "cluster: {machine: gpu-h100-sxm_8gpu-128vcpu-1600gb, nodes: 2}");
  CHECK(tuning["num_nodes"] == 2);
  CHECK(tuning["resources"]["infra"] == "nebius");
  CHECK(tuning["resources"]["network_tier"] == "best");
  CHECK(tuning["resources"]["instance_type"] == "gpu-h100-sxm_8gpu-128vcpu-1600gb");
  CHECK(tuning["resources"]["accelerators"] == "H100:8");
  CHECK(contains(tuning["run"].get<std::string>(), "--machine_rank \"$NODE_RANK\""));
  CHECK(contains(tuning["setup"].get<std::string>(), "peft"));
  CHECK(skypilot_task(std::string(kRentedJob) +
                      "cluster: {machine: runpod-2x-a100-80gb}")["resources"]["accelerators"] ==
        "A100-80GB-SXM:2");

  CHECK(contains(
      skypilot_task(std::string(kRentedJob) + "cluster: {machine: runpod-1x-mi300x}")["resources"]
          .dump(),
      "rocm"));

  const Json megatron = skypilot_task(
      "{workload: {model: llama-3-8b, software: {framework: megatron}}, cluster: {machine: "
      "a3-megagpu-8g, nodes: 4, pricing: spot}}");
  CHECK(megatron["resources"]["accelerators"] == "H100-MEGA:8");
  CHECK(megatron["resources"]["use_spot"] == true);
  CHECK(contains(megatron["run"].get<std::string>(), "pretrain_gpt.py"));
  const Json tpu =
      skypilot_task("{workload: {model: llama-3-8b, seq_len: 2048}, cluster: {tpu: v5e-256}}");
  CHECK(tpu["resources"]["accelerators"] == "tpu-v5litepod-256");
  CHECK(contains(tpu["run"].get<std::string>(), "maxtext"));
}

}  // namespace rehearse::testing
