#include "acc/sema/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "acc/sema/find_files.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/sema/shipped.hpp"
#include "acc/sema/trail.hpp"
#include "acc/syntax/limits.hpp"
#include "acc/syntax/parse.hpp"
#include "base/text.hpp"

namespace larmor::acc {
namespace {

namespace fs = std::filesystem;

bool has_needs(const Module& module) {
    return std::ranges::count(module.tree.declarations, Declaration::Kind::needs,
                              &Declaration::kind) > 0;
}

class Loader {
public:
    LoadedModel run(const ModelReference& first, const Settings& settings) && {
        std::vector<ModelReference> listed{first};
        listed.insert(listed.end(), settings.added_models.begin(), settings.added_models.end());
        core_ = &load(ModelFile::shipped_as("core"));
        core_ = model_.coordinates = &load(ModelFile::shipped_as("coordinates"));
        core_ = &load(ModelFile::shipped_as("boundaries"));
        load_list(listed);
        for (const ForcingSettings& forcing : settings.forcings) load_forcing(forcing);
        if (settings.geometry && settings.geometry->shear != 0) {
            model_.shear_flow = &load_once(ModelFile::shipped_as("shear_flow"));
            model_.shear_place = settings.shear_place;
        }
        std::rotate(model_.sources.begin(), model_.sources.begin() + 3, model_.sources.end());
        model_.folder = root_folder_.value_or("");
        return std::move(model_);
    }

private:
    // A user's file sees those before it in the list.
    void load_list(const std::vector<ModelReference>& listed) {
        auto all = std::make_shared<Module>();
        for (const ModelReference& reference : listed) {
            const ModelFile file = find_model(reference);
            if (!root_folder_ && !file.shipped) root_folder_ = file.path.parent_path();
            asked_at_ = reference.place;
            all->import(load_once(file, file.shipped ? nullptr : all.get()));
            model_.sources[source_of_.at(file.identity())].keys.push_back(reference.key);
        }
        model_.root = model_.modules.emplace_back(std::move(all)).get();
    }

    // Each is read anew, since it has parameters and fields of its own.
    void load_forcing(const ForcingSettings& forcing) {
        const ModelReference& reference = forcing.module;
        const ModelFile file = find_forcing(reference);
        if (!root_folder_ && !file.shipped) root_folder_ = file.path.parent_path();
        auto context = std::make_shared<Module>();
        const Place& place = forcing.field ? forcing.field->place : reference.place;
        const Declaration& stand_in =
            parse_binding({forced_field_name, place, {{"0", place}}}, context->tree);
        context->declare(stand_in);
        SourceText& source = source_for(file);
        source.keys.push_back(reference.key);
        const std::shared_ptr<Module> module =
            read_module(file, std::string(source.text), context.get());
        module->forcing = forcing.number;
        module->asked_at = stand_in.name.at;
        model_.modules.push_back(module);
        model_.forcings.push_back({module.get(), std::move(context)});
    }

    SourceText& source_for(const ModelFile& file) {
        const auto [place, is_new] = source_of_.try_emplace(file.identity(), model_.sources.size());
        if (!is_new) return model_.sources[place->second];
        const std::string text = file.shipped
                                     ? std::string(*shipped_text(file.path.stem().string()))
                                     : read_text_file(file.path);
        const fs::path name =
            file.shipped ? file.path : file.path.lexically_proximate(root_folder_.value_or(""));
        return model_.sources.emplace_back(
            SourceText{name.lexically_normal().string(), text, file.shipped});
    }

    const Module& load_once(const ModelFile& file, const Module* context = nullptr) {
        const auto found = loaded_.find(file.identity());
        return found != loaded_.end() ? *found->second : load(file, context);
    }

    const Module& load(const ModelFile& file, const Module* context = nullptr) {
        const std::string text = source_for(file).text;
        const Trail<FileIdentity>::Step step(importers_, file.identity(),
                                             file.path.filename().string());
        std::shared_ptr<const Module> module =
            file.shipped ? shipped_module(file, text) : read_module(file, text, context);
        loaded_[file.identity()] = module.get();
        return *model_.modules.emplace_back(std::move(module));
    }

    std::shared_ptr<Module> read_module(const ModelFile& file, const std::string& text,
                                        const Module* context = nullptr) {
        auto module = std::make_shared<Module>();
        parse_file({file.path.string(), text, file.shipped}, module->tree);
        if (core_ != nullptr) module->import(*core_);
        if (context != nullptr) module->import(*context);
        if (has_needs(*module)) meet_needs(*module, file);
        for (const Module* imported : load_imports(module->tree, file)) module->import(*imported);
        for (const Declaration& declaration : module->tree.declarations)
            module->declare(declaration);
        check_names(*module);
        return module;
    }

    // Such a file sees all that was read before it.
    void meet_needs(Module& module, const ModelFile& file) const {
        for (const auto& earlier : model_.modules) {
            if (earlier->forcing == 0) module.import(*earlier);
        }
        for (const Declaration& need : module.tree.declarations) {
            if (need.kind != Declaration::Kind::needs ||
                module.find(NameKind::value, need.name) != nullptr)
                continue;
            throw InputError(
                file.shipped ? asked_at_ : need.name.at.place(),
                fmt::format("'{0}' adds to a model that has '{1}', and none comes "
                            "before it; list such a model first, as in model = [\"mhd\", \"{0}\"]",
                            file.path.stem().string(), need.name.text));
        }
    }

    // A shipped file imports only shipped files, so every model can share one reading of it,
    // unless it needs another model.
    std::shared_ptr<const Module> shipped_module(const ModelFile& file, const std::string& text) {
        thread_local std::map<std::string, std::shared_ptr<const Module>> known;
        std::shared_ptr<const Module>& module = known[file.path.string()];
        if (!module) {
            std::shared_ptr<const Module> read = read_module(file, text);
            return has_needs(*read) ? read : module = read;
        }
        load_imports(module->tree, file);
        return module;
    }

    std::vector<const Module*> load_imports(const SyntaxTree& tree, const ModelFile& file) {
        std::vector<const Module*> imports;
        for (const Declaration& declaration : tree.declarations) {
            if (declaration.kind > Declaration::Kind::import_path) continue;
            imports.push_back(&load_import(find_import(declaration, file), declaration.name.at));
        }
        return imports;
    }

    const Module& load_import(const ModelFile& file, Location at) {
        const auto identity = file.identity();
        if (const auto found = loaded_.find(identity); found != loaded_.end())
            return *found->second;
        if (const std::string cycle = importers_.cycle_to(identity); !cycle.empty()) {
            throw SourceError(at, "import cycle: " + cycle);
        }
        if (model_.sources.size() >= limits::files) {
            throw SourceError(at, fmt::format("a model may have at most {} files", limits::files));
        }
        if (!at.source->shipped) asked_at_ = at.place();
        return load(file);
    }

    LoadedModel model_;
    std::optional<fs::path> root_folder_;  // of the user's first file
    Place asked_at_;                       // where the user last named a file
    std::map<FileIdentity, std::size_t> source_of_;
    const Module* core_ = nullptr;  // what every file sees without an import
    Trail<FileIdentity> importers_;
    std::map<FileIdentity, const Module*> loaded_;
};

}  // namespace

std::vector<Symbol> LoadedModel::declarations(std::optional<Declaration::Kind> kind) const {
    std::vector<Symbol> symbols;
    for (const auto& module : modules) {
        for (const Declaration& declaration : module->tree.declarations) {
            if (!kind || declaration.kind == kind) symbols.push_back({&declaration, module.get()});
        }
    }
    return symbols;
}

LoadedModel load_model(const ModelReference& reference, const Settings& settings) {
    return Loader().run(reference, settings);
}

}  // namespace larmor::acc
