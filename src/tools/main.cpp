// The tepui command. Only this file includes CLI11, which is slow to compile.
#include "tools/compile.hpp"
#include "tools/info.hpp"
#include "tools/run.hpp"

#include <CLI/CLI.hpp>

namespace {

int dispatch(int argc, char** argv) {
    using namespace tepui::tools;
    if (argc > 1 && argv[1] == std::string_view("sim"))
        return run_simulator({argv + 2, argv + argc});

    CLI::App app("Tepui, an OpenGL and OpenGL ES driver stack.", "tepui");
    app.set_version_flag("--version", "Tepui " TEPUI_VERSION);
    app.require_subcommand(1);

    RunOptions run_options;
    CLI::App* run = app.add_subcommand("run", "Run a program on Tepui, and on no other vendor");
    std::string report = "tepui-selftest.txt";
    CLI::App* selftest =
        app.add_subcommand("selftest", "Check that the GPU draws correctly, and write a report");
    selftest->add_option("--report", report, "The file to write")->capture_default_str();
    for (CLI::App* command : {run, selftest}) {
        command->add_option("--driver", run_options.driver, "The driver to use")
            ->check(CLI::IsMember(CLI::detail::split(TEPUI_DRIVERS, ',')));
        command->add_option("--sim", run_options.gpu, "Run on this simulated GPU, as tepui sim does");
    }
    run->add_option("command", run_options.command, "The program and its arguments, after --")->required();
    // Everything after the first -- is the program's, exactly as typed.
    char** const separator = std::find(argv, argv + argc, std::string_view("--"));
    const bool has_command = argc > 1 && run->check_name(argv[1]) && separator + 1 < argv + argc;
    run->get_option("command")->required(!has_command);

    app.add_subcommand("sim", "Run a program with a simulated GPU, whichever driver it loads");
    const CLI::App* info = app.add_subcommand("info", "Show the devices, their drivers and versions");

    CompileOptions compile_options;
    CLI::App* compile = app.add_subcommand("compile", "Compile shaders, without a GPU");
    compile->add_option("--target", compile_options.target, "What to compile to")
        ->check(CLI::IsMember({"nir", "spirv", "gfx1030", "mali-t860"}))
        ->capture_default_str();
    compile->add_flag("--stats", compile_options.stats, "Print a JSON object for each shader");
    compile->add_flag("--disassemble", compile_options.disassemble, "Print the code as text");
    compile->add_flag("--compare", compile_options.compare, "Compare two outputs of --stats: BEFORE AFTER");
    compile->add_option("-o,--output", compile_options.output_dir, "The folder to write the code to");
    compile
        ->add_option("files", compile_options.files,
                     ".vert, .tesc, .tese, .geom, .frag, .comp, .shader_test or .nir")
        ->required();

    CLI11_PARSE(app, has_command ? static_cast<int>(separator - argv) : argc, argv);
    if (has_command)
        run_options.command.insert(run_options.command.end(), separator + 1, argv + argc);
    if (*run)
        return run_program(run_options);
    if (*selftest)
        return run_selftest(run_options, report);
    return *info ? print_info() : run_compile(compile_options);
}

} // namespace

int main(int argc, char** argv) {
    try {
        return dispatch(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "tepui: %s\n", error.what());
        return 1;
    }
}
